include: [conf.d/*.yaml, /etc/*/x.yaml]
