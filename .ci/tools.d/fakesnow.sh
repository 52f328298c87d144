# fakesnow stands in for Snowflake. It pins its own DuckDB, so it gets an environment of its own.
"$PYTHON" -m venv "$TOOLS/fakesnow"
# fakesnow imports a module that version 5 of the connector has dropped.
"$TOOLS/fakesnow/bin/python" -m pip install --quiet --disable-pip-version-check 'fakesnow[server]==0.12.1' \
  duckdb==2.0.1 pyarrow==27.0.0 snowflake-connector-python==4.8.1 sqlglot==30.22.0 starlette==1.11.2 uvicorn==0.58.0
