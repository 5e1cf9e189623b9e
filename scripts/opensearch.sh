#!/usr/bin/env bash
# Runs one small OpenSearch node on loopback, with no login, until Ctrl-C. It is for tests and trials.
set -euo pipefail

home="${OPENSEARCH_FOLDER:-${TMPDIR:-/tmp}/claimgraph-opensearch-$(id -u)}"
port="${OPENSEARCH_PORT:-9200}"
server="$home/env/libexec/opensearch"

mkdir -p "$home"
if [ ! -O "$home" ]; then
    echo "$home belongs to another user. Set OPENSEARCH_FOLDER to a folder of your own." >&2
    exit 1
fi
if [ ! -d "$server" ]; then
    if ! command -v micromamba >/dev/null; then
        echo "OpenSearch is installed with micromamba. Install that, and try again." >&2
        exit 1
    fi
    micromamba create --yes --quiet --always-copy --prefix "$home/env" --channel conda-forge "opensearch=3.5"
fi

mkdir -p "$server"/{data,logs,plugins,extensions}
as_user=()
if [ "$(id -u)" = 0 ]; then  # OpenSearch refuses to run as root.
    chown -R nobody "$server"/{config,data,logs,plugins,extensions}
    as_user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi

cd "$server"
export OPENSEARCH_JAVA_HOME="$home/env/lib/jvm" OPENSEARCH_JAVA_OPTS="-Xms512m -Xmx512m"
exec "${as_user[@]}" bin/opensearch \
    -Ediscovery.type=single-node -Enetwork.host=127.0.0.1 -Ehttp.port="$port" \
    -Ecluster.routing.allocation.disk.threshold_enabled=false
