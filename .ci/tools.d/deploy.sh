# These two check the files in deploy. Neither needs a container engine for that.
rm -rf "$TOOLS/deploy"
micromamba create --quiet --yes --prefix "$TOOLS/deploy" --override-channels --channel conda-forge docker-compose=5.5.1 kustomize=5.8.1
