apiVersion: v2
name: reviewbot
description: A self-hosted AI code reviewer, as a service and a fleet of workers.
type: application
version: 0.2.0
