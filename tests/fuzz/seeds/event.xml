<q:quakeml xmlns="http://quakeml.org/xmlns/bed/1.2" xmlns:q="http://quakeml.org/xmlns/quakeml/1.2">
<eventParameters><event publicID="smi:agency/query?eventid=us7000&amp;format=xml">
<origin><time><value>2020-02-29T01:00:00+02:00</value></time>
<latitude><value>10</value></latitude><longitude><value>20</value></longitude>
<depth><value>15000</value></depth></origin>
<magnitude><mag><value>6.6</value></mag><type>Mww</type></magnitude>
<focalMechanism><nodalPlanes><nodalPlane1><strike><value>30</value></strike><dip><value>45</value></dip>
<rake><value>90</value></rake></nodalPlane1></nodalPlanes></focalMechanism></event></eventParameters></q:quakeml>
