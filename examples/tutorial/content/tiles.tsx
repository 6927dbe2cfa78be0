<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tiles" tilewidth="16" tileheight="16" tilecount="6" columns="6" objectalignment="bottom">
 <image source="tiles.png" width="96" height="16"/>
 <tile id="4" type="Chest"/>
</tileset>
