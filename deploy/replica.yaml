# The same file for both replicas behind nginx/replicas.conf. Give both the same tokens too.

listen: 0.0.0.0:10042
data_dir: /var/lib/heartwatch

# Both replicas page, and Alertmanager makes one page of it. Any other receiver would get two.
receivers:
  cluster:
    type: alertmanager
    urls: ["http://192.0.2.21:9093", "http://192.0.2.22:9093"]
