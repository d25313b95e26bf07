apiVersion: v2
name: queuewright
description: A web console for a batch scheduler's queues
type: application
version: 0.1.0
appVersion: "0.1.0"
