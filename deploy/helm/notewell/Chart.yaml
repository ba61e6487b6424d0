apiVersion: v2
name: notewell
description: The memory of a chat platform. Bring your own Kafka, Postgres and Qdrant.
version: 0.1.0
appVersion: 0.1.0
