#!/bin/sh
# Copies the archive to a new folder in ~/backups, and prints that folder.
# Backups hold tips that have since been erased, so those older than 14 days are removed.
set -eu
cd

backup="backups/$(date -u +%Y-%m-%d-%H%M%S)"
dejacheck backup archive "$backup" >&2
find backups -mindepth 1 -maxdepth 1 -name '????-??-??-??????' -mtime +13 -exec rm -r {} +
echo "$PWD/$backup"
