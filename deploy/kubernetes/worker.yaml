apiVersion: apps/v1
kind: Deployment
metadata:
  name: spile-worker
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: spile, app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: spile, app.kubernetes.io/component: worker}
    spec:
      containers:
        - name: spile
          args: [serve, --role=worker]
