# Queues of a shared Kubernetes cluster: 12 TiB of memory, 3,000 cores and 64 GPUs.
partitions:
  - name: default
    placementrules:
      # An application that names its queue goes there, if its user may submit.
      - name: provided
      # Analysts get a queue each for notebooks.
      - name: user
        create: true
        filter:
          type: allow
          groups: [analysts]
        parent:
          name: fixed
          value: root.analytics.notebooks
      # Tenants get a queue for each namespace.
      - name: tag
        value: namespace
        create: true
        parent:
          name: fixed
          value: root.tenants
      - name: fixed
        value: root.sandbox
    nodesortpolicy:
      type: binpacking # lets the autoscaler remove idle nodes
    preemption:
      enabled: true
    queues:
      - name: root
        adminacl: ' platform-admins'
        queues:
          # Services that everyone else depends on. Never preempted.
          - name: platform
            resources:
              guaranteed:
                memory: 512Gi
                vcore: 128
              max:
                memory: 1Ti
                vcore: 256
            submitacl: ' sre'
            properties:
              preemption.policy: disabled
              priority.offset: 1000
            queues:
              - name: monitoring
                resources:
                  guaranteed:
                    memory: 256Gi
                    vcore: 48
              - name: ci
                resources:
                  guaranteed:
                    memory: 128Gi
                    vcore: 64
                  max:
                    memory: 512Gi
                    vcore: 192
                maxapplications: 200
                submitacl: ci-bot
              - name: backups
                resources:
                  max:
                    memory: 128Gi
                    vcore: 32

          # Owner: data engineering
          - name: analytics
            resources:
              guaranteed:
                memory: 2Ti
                vcore: 500
              max:
                memory: 5Ti
                vcore: 1200
            limits:
              - limit: Scheduled pipelines
                users: [etl-bot]
                maxresources:
                  memory: 4Ti
                  vcore: 1000
              - limit: Everyone else
                users: ['*']
                maxresources:
                  memory: 512Gi
                  vcore: 128
                maxapplications: 20
            adminacl: ' data-engineers'
            queues:
              - name: etl
                resources:
                  guaranteed:
                    memory: 1Ti
                    vcore: 280
                  max:
                    memory: 3Ti
                    vcore: 800 # sized for the month-end close
                submitacl: etl-bot
                properties:
                  priority.offset: 100
              - name: reporting
                resources:
                  guaranteed:
                    memory: 512Gi
                    vcore: 120
                  max:
                    memory: 1Ti
                    vcore: 300
                submitacl: report-bot finance
              - name: adhoc
                resources:
                  guaranteed:
                    memory: 256Gi
                    vcore: 60
                  max:
                    memory: 2Ti
                    vcore: 500
                maxapplications: 60
                submitacl: ' analysts'
                properties:
                  application.sort.policy: fair
              - name: notebooks
                resources:
                  max:
                    memory: 1Ti
                    vcore: 200
                submitacl: ' analysts'
                parent: true
                childtemplate:
                  resources:
                    max:
                      memory: 64Gi
                      vcore: 16
                  maxapplications: 3

          # Owner: ML platform. The GPUs are all here.
          - name: ml
            resources:
              guaranteed:
                memory: 3Ti
                vcore: 600
                nvidia.com/gpu: 56
              max:
                memory: 6Ti
                vcore: 1200
                nvidia.com/gpu: 64
            adminacl: ' ml-platform'
            properties:
              preemption.policy: fence
            queues:
              - name: training
                resources:
                  guaranteed:
                    memory: 2Ti
                    vcore: 360
                    nvidia.com/gpu: 36
                  max:
                    memory: 4Ti
                    vcore: 800
                    nvidia.com/gpu: 48
                submitacl: ' ml-engineers'
                properties:
                  preemption.delay: 5m # time to write a checkpoint
                queues:
                  - name: language
                    resources:
                      guaranteed:
                        memory: 1Ti
                        vcore: 160
                        nvidia.com/gpu: 16
                  - name: vision
                    resources:
                      guaranteed:
                        memory: 512Gi
                        vcore: 120
                        nvidia.com/gpu: 12
                  - name: ranking
                    resources:
                      guaranteed:
                        memory: 384Gi
                        vcore: 64
                        nvidia.com/gpu: 8
              - name: inference
                resources:
                  guaranteed:
                    memory: 768Gi
                    vcore: 160
                    nvidia.com/gpu: 16
                  max:
                    memory: 1536Gi
                    vcore: 320
                    nvidia.com/gpu: 24
                submitacl: deploy-bot
                properties:
                  preemption.policy: disabled
              - name: experiments
                resources:
                  max:
                    memory: 1Ti
                    vcore: 200
                    nvidia.com/gpu: 12
                limits:
                  - limit: Interns share two GPUs
                    groups: [interns]
                    maxresources:
                      nvidia.com/gpu: 2
                  - limit: Four GPUs each
                    users: ['*']
                    maxresources:
                      nvidia.com/gpu: 4
                submitacl: ' ml-engineers,interns'

          # Owner: real-time data
          - name: streaming
            resources:
              guaranteed:
                memory: 1536Gi
                vcore: 400
              max:
                memory: 2Ti
                vcore: 600
            submitacl: deploy-bot streaming
            properties:
              priority.offset: 500
            queues:
              - name: ingest
                resources:
                  guaranteed:
                    memory: 768Gi
                    vcore: 200
              - name: fraud
                resources:
                  guaranteed:
                    memory: 512Gi
                    vcore: 140
                properties:
                  preemption.policy: disabled
              - name: replay
                resources:
                  max:
                    memory: 512Gi
                    vcore: 120
                maxapplications: 5

          # Long simulations, which take what the others leave.
          - name: research
            resources:
              guaranteed:
                memory: 512Gi
                vcore: 200
              max:
                memory: 4Ti
                vcore: 1500
            maxapplications: 300
            submitacl: ' researchers'
            properties:
              priority.offset: -100
            queues:
              - name: genomics
                resources:
                  guaranteed:
                    memory: 256Gi
                    vcore: 80
                maxapplications: 200
              - name: climate
                resources:
                  guaranteed:
                    memory: 128Gi
                    vcore: 80
                maxapplications: 50
              - name: risk
                maxapplications: 100

          - name: tenants
            resources:
              max:
                memory: 2Ti
                vcore: 500
            submitacl: ' tenants'
            parent: true
            childtemplate:
              resources:
                guaranteed:
                  memory: 8Gi
                  vcore: 2
                max:
                  memory: 128Gi
                  vcore: 32
              maxapplications: 25

          # Whatever no other rule places.
          - name: sandbox
            resources:
              max:
                memory: 256Gi
                vcore: 64
            maxapplications: 40
            submitacl: '*'
            properties:
              application.sort.policy: fair
