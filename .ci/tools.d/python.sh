# inputs: server/interop/requirements.txt
if [ ! -x "$TOOLS/python/bin/python" ]; then
  "$PYTHON" -m venv "$TOOLS/python"
fi
"$TOOLS/python/bin/python" -m pip install --quiet --disable-pip-version-check -r server/interop/requirements.txt
