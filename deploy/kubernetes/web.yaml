apiVersion: apps/v1
kind: Deployment
metadata:
  name: spile-web
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: spile, app.kubernetes.io/component: web}
  template:
    metadata:
      labels: {app.kubernetes.io/name: spile, app.kubernetes.io/component: web}
    spec:
      containers:
        - name: spile
          args: [serve, --role=web]
          env:
            - name: SPILE_ADMIN_TOKEN
              valueFrom: {secretKeyRef: {name: spile, key: SPILE_ADMIN_TOKEN}}
          # The service needs a moment to stop sending requests here.
          lifecycle:
            preStop: {sleep: {seconds: 5}}
---
apiVersion: v1
kind: Service
metadata:
  name: spile
spec:
  selector: {app.kubernetes.io/name: spile, app.kubernetes.io/component: web}
  ports:
    - {name: http, port: 8080, targetPort: http}
