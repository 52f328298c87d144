# A certified OpenID Connect provider, through which Chromium signs in.
mkdir -p "$TOOLS/oidc-provider"
npm install --silent --no-save --ignore-scripts --prefix "$TOOLS/oidc-provider" oidc-provider@9.16.1
