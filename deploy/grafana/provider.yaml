apiVersion: 1
providers:
  - name: smsift
    type: file
    options:
      path: /etc/grafana/dashboards
