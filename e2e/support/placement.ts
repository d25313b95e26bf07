// Small configurations whose rules, access lists and auto-creation each decide where some job lands.
const mappingRules = JSON.stringify({
  rules: [
    { type: "application", matches: "nightly", policy: "custom", customPlacement: "root.etl" },
    { type: "group", matches: "researchers", policy: "user", parentQueue: "root.ml", create: false },
    { type: "user", matches: "*", policy: "user", parentQueue: "root.users" },
  ],
});

const capacityKeys = {
  "mapping-rule-format": "json",
  "mapping-rule-json": mappingRules,
  "root.queues": "etl,ml,users",
  "root.acl_submit_applications": " ",
  "root.acl_administer_queue": "yarn",
  "root.etl.capacity": "2w",
  "root.etl.acl_submit_applications": " data-eng",
  "root.ml.capacity": "1w",
  "root.ml.acl_submit_applications": " researchers",
  "root.ml.auto-queue-creation-v2.enabled": "true",
  "root.users.capacity": "1w",
  "root.users.auto-queue-creation-v2.enabled": "true",
  "root.users.auto-queue-creation-v2.leaf-template.acl_submit_applications": "*",
};

export const PLACED = {
  yunikorn: `partitions:
  - name: default
    placementrules:
      - name: provided
      - {name: fixed, value: root.ml.training, filter: {groups: [ml], users: [trainer]}}
      - {name: user, create: true, parent: {name: fixed, value: root.users}, filter: {type: deny, users: ["^svc-"]}}
    queues:
      - name: root
        adminacl: " platform"
        queues:
          - {name: etl, submitacl: etl-bot}
          - name: ml
            submitacl: trainer ml
            limits: [{users: ["*"], maxapplications: 5}]
            queues: [{name: training}]
          - name: users
            parent: true
            submitacl: "*"
            childtemplate: {resources: {max: {memory: 4Gi}}}
`,
  capacity: `<configuration>
${Object.entries(capacityKeys)
  .map(([key, value]) => `  <property><name>yarn.scheduler.capacity.${key}</name><value>${value}</value></property>\n`)
  .join("")}</configuration>
`,
  fair: `<allocations>
  <queue name="root">
    <aclSubmitApps> </aclSubmitApps>
    <aclAdministerApps>yarn</aclAdministerApps>
    <queue name="etl"><aclSubmitApps> data-eng</aclSubmitApps></queue>
    <queue name="researchers"><aclSubmitApps> researchers</aclSubmitApps></queue>
    <queue name="users" type="parent"><aclSubmitApps>*</aclSubmitApps></queue>
  </queue>
  <queuePlacementPolicy>
    <rule name="specified" create="false"/>
    <rule name="primaryGroup" create="false"/>
    <rule name="nestedUserQueue"><rule name="default" queue="users"/></rule>
  </queuePlacementPolicy>
</allocations>
`,
};
