image:
  # Built from deploy/Dockerfile and pushed to your registry.
  repository: notewell
  tag: ""

# A Secret with NOTEWELL_PLATFORM_KEY, NOTEWELL_DATABASE_URL and any other secret setting. Required.
existingSecret: ""
# A Secret of certificates, mounted at /etc/notewell/tls.
tlsSecret: ""

kafka:
  brokers: ""
  topicPrefix: ""
  partitions: 12
qdrantUrl: ""
# Any other NOTEWELL_ setting.
env: {}

# Scaling on consumer lag needs KEDA in the cluster.
autoscaling:
  enabled: false
  lagPerReplica: 500
  # The name of a KEDA TriggerAuthentication, for a Kafka with SASL or TLS.
  authenticationRef: ""

services:
  gateway:
    replicas: 2
    resources: {requests: {cpu: 500m, memory: 384Mi}, limits: {memory: 1Gi}}
  recall:
    replicas: 2
    resources: {requests: {cpu: "1", memory: 768Mi}, limits: {memory: 1536Mi}}
  extractor:
    replicas: 2
    scalesOn: notewell.chat-turns.v1
    resources: {requests: {cpu: "1", memory: 640Mi}, limits: {memory: 1536Mi}}
  privacy-filter:
    replicas: 2
    scalesOn: notewell.candidates.v1
    resources: {requests: {cpu: 500m, memory: 640Mi}, limits: {memory: 1536Mi}}
  writer:
    replicas: 2
    scalesOn: notewell.cleared.v1
    resources: {requests: {cpu: "1", memory: 768Mi}, limits: {memory: 1536Mi}}
  reminder:
    replicas: 2
    resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 512Mi}}
