partitions: [
  # the only one
  { name: default,
    placementrules: [{name: provided}, {name: fixed, value: root.a.x},{name: user, create: yes,},],
    queues: [{
      name: root,
      submitacl: '*', # for now
      queues: [
        # first
        {name: a, queues: [{name: x}, name: y, {name: z, parent}]}, # team a
        {
          name: b,
          maxapplications: 5, # five
          resources: {max: {memory: 1Gi, vcore: 2}, guaranteed: {}} # small
        },
        {name: c, queues: [], limits: [
          {users: [editor, viewer], maxapplications: 1}, # people
          {users: ['*'], maxapplications: 2} # the rest
        ]}
      ]
    }]
  }
]
