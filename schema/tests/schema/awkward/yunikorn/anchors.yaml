partitions:
- name: default
  limits: &limits
  - &first {users: [etl-bot], maxapplications: &ten 10}
  - <<: *first
    users: &people
    - editor # on call
    - viewer
  queues:
  - name: root
    limits: *limits
    submitacl: &everyone "*"
    queues:
    # the pattern for teams
    - &team
      name: a
      resources: &small
        max: &cap
          memory: &size 10Gi # agreed in May
          vcore: 4
      maxapplications: *ten
    - <<: *team
      name: b
      submitacl: *everyone
    - name: c
      resources: *small
      queues: &stages
      - name: dev
        resources: {max: *cap}
      - &prod {name: prod, properties: &fair {application.sort.policy: fair}}
    - name: d # a twin of c
      <<: [{adminacl: " ops"}, *team]
      queues: *stages
    - &shared
      name: e
      queues:
      - *prod
      - name: f
        properties:
          <<: *fair
          priority.offset: "5"
        resources:
          guaranteed: {memory: *size}
        limits: [{users: *people, maxapplications: 1}]
    - {<<: *shared, name: g}
