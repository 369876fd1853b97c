#!/bin/sh
# Installs or upgrades dejacheck from this checkout, on Debian 12 or Ubuntu 24.04. Run it as root.
# The Dockerfile runs it too.
set -eu
cd "$(dirname "$0")/.."

apt-get update -qq
# OpenCV needs libgl1 and libglib2.0-0. Tesseract reads the scripts that RapidOCR lacks.
DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends \
    ca-certificates python3 python3-venv libgl1 libglib2.0-0 \
    tesseract-ocr tesseract-ocr-ara tesseract-ocr-hin tesseract-ocr-pan tesseract-ocr-tam \
    tesseract-ocr-tha tesseract-ocr-vie

# Its home holds the archive, the backups and the downloaded models.
id dejacheck > /dev/null 2>&1 ||
    useradd --system --user-group --home-dir /var/lib/dejacheck --shell /usr/sbin/nologin dejacheck
install -d -o dejacheck -g dejacheck -m 700 /var/lib/dejacheck

umask 022
python3 -m venv /opt/dejacheck
/opt/dejacheck/bin/pip install --quiet --no-cache-dir '.[media]'
ln -sf /opt/dejacheck/bin/dejacheck /usr/local/bin/dejacheck
install -m 755 deploy/backup.sh /usr/local/bin/dejacheck-backup
dejacheck --version
