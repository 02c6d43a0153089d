<?xml version="1.0" encoding="ISO-8859-1"?>
<FDSNStationXML xmlns="http://www.fdsn.org/xml/station/1" xmlns:my="http://example.org/"><Network code="XX">
<Station code="MOVE" startDate="2000-01-01T00:00:00" endDate="2010-01-01T00:00:00">
  <my:Latitude>9</my:Latitude><Latitude unit="DEGREES"> 1 </Latitude><Longitude>2</Longitude><Elevation>3</Elevation>
  <Channel code="BHZ" locationCode=""/></Station>
<Station code="MOVE" startDate="2010-01-01T00:00:00Z"><Latitude>4</Latitude><Longitude>5</Longitude>
  <Channel code="LDO" locationCode=""><Depth>0</Depth></Channel>
  <Channel code="BHZ" locationCode="10"><Depth>1</Depth></Channel>
  <Channel code="BHZ" locationCode="00"><Latitude>4.5</Latitude><Elevation>6</Elevation><Depth>100</Depth></Channel>
</Station>
<Station code="SHUT" startDate="2000-01-01" endDate="2005-01-01"><Latitude>7</Latitude><Longitude>8</Longitude>
</Station></Network></FDSNStationXML>
