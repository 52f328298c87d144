# promtool checks the alert rules and the text of a scrape. It is taken out of Debian's package,
# because installing that would start a Prometheus server.
unpacked=$(mktemp -d)
trap 'rm -rf "$unpacked"' EXIT
(cd "$unpacked" && apt-get download --quiet prometheus && dpkg-deb --extract prometheus_*.deb .)
install "$unpacked/usr/bin/promtool" "$TOOLS/bin/promtool"
