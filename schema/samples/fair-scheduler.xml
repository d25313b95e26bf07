<?xml version="1.0" encoding="UTF-8"?>
<!-- The shared Hadoop cluster. Siblings divide their parent by weight. -->
<allocations>
  <defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>
  <userMaxAppsDefault>20</userMaxAppsDefault>

  <!-- The root admits only the platform team, so that the ACLs below it count -->
  <queue name="root">
    <aclSubmitApps> </aclSubmitApps>
    <aclAdministerApps>yarn platform</aclAdministerApps>

    <!-- Pipelines with deadlines, never preempted -->
    <queue name="production">
      <weight>8</weight>
      <minResources>24576 mb, 24 vcores</minResources>
      <allowPreemptionFrom>false</allowPreemptionFrom>
      <aclSubmitApps>etl-bot data-eng</aclSubmitApps>
      <queue name="etl">
        <weight>5</weight>
        <queue name="hourly">
          <weight>3</weight>
        </queue>
        <queue name="nightly">
          <weight>2</weight>
        </queue>
        <queue name="backfill">
          <maxRunningApps>5</maxRunningApps>
          <schedulingPolicy>fifo</schedulingPolicy>
        </queue>
      </queue>
      <queue name="streaming">
        <weight>3</weight>
        <queue name="ingest">
          <weight>2</weight>
          <minResources>8192 mb, 8 vcores</minResources>
        </queue>
        <queue name="enrichment"/>
      </queue>
      <queue name="reporting">
        <weight>2</weight>
      </queue>
    </queue>

    <!-- Many people with short queries -->
    <queue name="analytics">
      <weight>4</weight>
      <maxResources>60%</maxResources>
      <aclSubmitApps> analysts</aclSubmitApps>
      <queue name="adhoc">
        <weight>3</weight>
        <maxRunningApps>30</maxRunningApps>
      </queue>
      <queue name="dashboards">
        <weight>2</weight>
      </queue>
      <queue name="experiments">
        <maxResources>20%</maxResources>
      </queue>
    </queue>

    <!-- Machine learning -->
    <queue name="ml">
      <weight>4</weight>
      <maxResources>70%</maxResources>
      <aclSubmitApps> researchers</aclSubmitApps>
      <queue name="training">
        <weight>4</weight>
      </queue>
      <queue name="features">
        <weight>2</weight>
      </queue>
      <queue name="inference">
        <minResources>2048 mb, 2 vcores</minResources>
      </queue>
      <queue name="notebooks">
        <maxAMShare>0.8</maxAMShare>
      </queue>
    </queue>

    <!-- Product teams -->
    <queue name="engineering">
      <weight>2</weight>
      <maxResources>40%</maxResources>
      <aclSubmitApps> engineers</aclSubmitApps>
      <queue name="search">
        <weight>2</weight>
      </queue>
      <queue name="payments">
        <weight>2</weight>
      </queue>
      <queue name="mobile"/>
      <queue name="ci">
        <maxRunningApps>10</maxRunningApps>
      </queue>
    </queue>

    <!-- Quiet until the end of the month -->
    <queue name="finance">
      <aclSubmitApps> finance</aclSubmitApps>
      <queue name="close">
        <weight>2</weight>
      </queue>
      <queue name="risk"/>
    </queue>

    <!-- One queue for each person, created on demand -->
    <queue name="users" type="parent">
      <maxResources>20%</maxResources>
      <maxChildResources>8192 mb, 8 vcores</maxChildResources>
      <aclSubmitApps>*</aclSubmitApps>
    </queue>
    <queue name="default">
      <maxResources>10%</maxResources>
      <aclSubmitApps>*</aclSubmitApps>
    </queue>
  </queue>

  <user name="etl-bot">
    <maxRunningApps>100</maxRunningApps>
  </user>

  <queuePlacementPolicy>
    <rule name="specified" create="false"/>
    <!-- Whoever names no declared queue gets one of their own -->
    <rule name="nestedUserQueue">
      <rule name="default" queue="root.users"/>
    </rule>
  </queuePlacementPolicy>
</allocations>
