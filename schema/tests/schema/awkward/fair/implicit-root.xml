<?xml version="1.0"?>
<allocations>
    <!-- Pipelines -->
    <pool name='etl' >
        <pool name='hourly' /> <!-- busy -->
        <weight>
            2
        </weight>
        <schedulingMode>fair</schedulingMode>
    </pool>
    <user name="etl-bot"><maxRunningApps>5</maxRunningApps></user>

    <queue name="ml" type="parent">
        <!-- nothing yet -->
    </queue>
    <queue name="adhoc">
        <aclSubmitApps> analysts</aclSubmitApps>
        <maxRunningApps>10<!-- was 20 --></maxRunningApps>
    </queue>
    <user name="report-bot"/>
    <queuePlacementPolicy>
        <!-- by team -->
        <rule name="nestedUserQueue" create="false">
            <rule name="default" queue="ml"/>
        </rule>
        <rule name="specified"/>
        <rule name="default" queue="root.adhoc"/>
    </queuePlacementPolicy>
</allocations>
