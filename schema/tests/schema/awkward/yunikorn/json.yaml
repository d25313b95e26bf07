{"partitions":[{"name":"default","queues":[{"name":"root","submitacl":"*","queues":[{"name":"a","resources":{"max":{"memory":"1Gi"}}},{"name":"b","queues":[{"name":"c","maxapplications":3}]}]}]}]}
