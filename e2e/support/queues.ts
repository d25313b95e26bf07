// A small YuniKorn file with comments, for tests that compare texts.
export const QUEUES = `# Owned by the platform team.
partitions:
  - name: default
    placementrules:
      - name: provided
      - name: fixed
        value: root.analytics.adhoc
    queues:
      - name: root
        submitacl: " jobs"
        queues:
          # Reporting and pipelines.
          - name: analytics
            parent: true
            properties:
              application.sort.policy: fair
            resources:
              guaranteed: {memory: 40Gi, vcore: 10}
              max: {memory: 100Gi, vcore: 32}
            queues:
              - name: adhoc
                resources:
                  guaranteed: {memory: 10Gi, vcore: 2}
              - name: etl
                submitacl: etl-bot
                resources:
                  guaranteed: {memory: 20Gi, vcore: 4}
                  max:
                    memory: 60Gi # sized for the nightly load
                    vcore: 16
          - name: ml
            parent: true
            queues:
              # Long jobs.
              - name: training
              - name: serving
`;

export const FILE_CLUSTER = {
  "queuewright.toml": '[clusters.staging]\nscheduler = "yunikorn"\nfile = "queues.yaml"\n',
  "queues.yaml": QUEUES,
};

export const raiseEtl = (value: string) => ({
  op: "set",
  queue: "root.analytics.etl",
  field: "resources.max.memory",
  value,
});

/** The files for a cluster `hadoop`, whose Capacity Scheduler has these keys. */
export function capacityCluster(keys: string[][]) {
  const properties = keys.map(
    ([key, value]) => `<property><name>yarn.scheduler.capacity.${key}</name><value>${value}</value></property>\n`,
  );
  return {
    "queuewright.toml": '[clusters.hadoop]\nscheduler = "capacity"\nfile = "capacity-scheduler.xml"\n',
    "capacity-scheduler.xml": `<configuration>\n${properties.join("")}</configuration>\n`,
  };
}
