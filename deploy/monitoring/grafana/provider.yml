apiVersion: 1
providers:
  - {name: Notewell, type: file, options: {path: /etc/grafana/dashboards}}
