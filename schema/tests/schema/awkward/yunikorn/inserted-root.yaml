%YAML 1.1
---
partitions:
    -   name: gpu
        queues: []
    -   queues: # no root here
            # größer
            -   name: "a"   # first
                queues:
                resources:

            -   maxapplications: 3
                submitacl: >-
                    editor
                    ops
                name: b
                properties:
                    # none yet
                    preemption.delay:
                    # priority.offset: 5

            -
                # the dash stands alone
                name: !!str c
                queues: ~
                limits:
                    -
                    - {users: [editor], maxapplications: 1}
                    -   groups:
                            - ops
                            - ~
                        maxapplications: 0x10
            -   name: root
                queues:
                    # about the list

                    -   {name: d}
...
