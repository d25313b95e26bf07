<?xml version="1.0"?>
<!DOCTYPE configuration [<!ENTITY half "50">]>
<configuration>
	<property name="yarn.scheduler.capacity.root.etl.capacity" value="&half;"/>
	<property>
		<name>
			yarn.scheduler.capacity.root.queues
		</name>
		<value>
			etl,
			ml
		</value>
		<description>The top level</description>
	</property>

	<!-- Models -->
	<property><name>yarn.scheduler.capacity.root.ml.capacity</name><value>1</value></property>
	<property><name>yarn.scheduler.capacity.root.ml.capacity</name><value>50</value></property> <!-- agreed -->
	<property><name>yarn.scheduler.capacity.root.ml.queues</name><value>train, serve, idle</value></property>
	<property><name>yarn.scheduler.capacity.root.ml.train.capacity</name><value><![CDATA[70]]></value><final>true</final></property>
	<property><name>yarn.scheduler.capacity.root.ml.serve.capacity</name><value>30<!-- was 40 --></value></property>
	<property><name>yarn.scheduler.capacity.root.ml.serve.state</name><value/></property>
	<property><name>yarn.scheduler.capacity.root.ml.serve.priority</name></property>
	<property><name>yarn.scheduler.capacity.root.gone.capacity</name><value>5</value></property>
	<property><name>yarn.scheduler.capacity.queue-mappings</name><value>u:etl-bot:etl,
		g:research:root.ml.train</value></property>
	<property><name>team.size</name><value>5</value></property>
</configuration>
