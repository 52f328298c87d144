# The data folder. Every process mounts the same one, or is refused at its start.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: spile
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 100Gi}
