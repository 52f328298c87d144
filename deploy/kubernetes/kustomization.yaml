# Needs the secret "spile", a Postgres, and your image. See docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [volume.yaml, web.yaml, worker.yaml]
patches:
  - path: process.yaml
    target: {kind: Deployment}
images:
  # Put in the name under which your registry holds your build.
  - {name: spile, newName: spile, newTag: devel}
