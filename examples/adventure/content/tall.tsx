<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tall" tilewidth="32" tileheight="64" tilecount="3" columns="3" objectalignment="bottom">
 <image source="tall.png" width="96" height="64"/>
 <tile id="0" type="Lighthouse"/>
 <tile id="2" type="Tree"/>
</tileset>
