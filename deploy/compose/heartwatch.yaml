data_dir: /var/lib/heartwatch
external_url: http://localhost:10042

receivers:
  alertmanager: {type: alertmanager, urls: ["http://alertmanager:9093"]}
