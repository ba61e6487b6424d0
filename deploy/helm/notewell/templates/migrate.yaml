apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-migrate
  labels: {{- include "notewell.labels" (dict "root" . "name" "migrate") | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  template:
    spec:
      restartPolicy: OnFailure
      {{- include "notewell.pod" . | nindent 6 }}
          args: [migrate]
          resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 512Mi}}
