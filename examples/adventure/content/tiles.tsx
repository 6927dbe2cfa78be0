<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tiles" tilewidth="16" tileheight="16" tilecount="96" columns="16" objectalignment="bottom">
 <image source="tiles.png" width="256" height="96"/>
 <tile id="0">
  <properties>
   <property name="Solid" type="bool" value="true"/>
  </properties>
  <animation>
   <frame tileid="0" duration="500"/>
   <frame tileid="48" duration="500"/>
   <frame tileid="49" duration="500"/>
   <frame tileid="48" duration="500"/>
  </animation>
 </tile>
 <tile id="1">
  <properties>
   <property name="Solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="2">
  <properties>
   <property name="Solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="4">
  <properties>
   <property name="Solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="8">
  <properties>
   <property name="Solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="56">
  <properties>
   <property name="Solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="57">
  <properties>
   <property name="Solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="58">
  <properties>
   <property name="Solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="59">
  <properties>
   <property name="Solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="60">
  <properties>
   <property name="Solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="61">
  <properties>
   <property name="Solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="62">
  <properties>
   <property name="Solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="67" type="Keeper"/>
 <tile id="68" type="Chest"/>
 <tile id="70" type="Door"/>
 <tile id="72" type="Door">
  <properties>
   <property name="Locked" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="73" type="Waystone"/>
 <tile id="75" type="Sign"/>
 <tile id="76" type="Stairs"/>
 <tile id="77" type="Stairs"/>
 <tile id="78" type="Crab">
  <animation>
   <frame tileid="78" duration="150"/>
   <frame tileid="79" duration="150"/>
  </animation>
 </tile>
 <tile id="80" type="Key"/>
 <tile id="81" type="Shard">
  <animation>
   <frame tileid="81" duration="900"/>
   <frame tileid="82" duration="120"/>
  </animation>
 </tile>
 <tile id="83" type="Shell"/>
 <tile id="84">
  <properties>
   <property name="Solid" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="85">
  <properties>
   <property name="Solid" type="bool" value="true"/>
  </properties>
 </tile>
</tileset>
