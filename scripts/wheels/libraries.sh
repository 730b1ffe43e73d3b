#!/bin/bash
# libraries.sh MACHINE FOLDER: fetches what a wheel for x86_64 or aarch64 links, and installs nothing.
# FOLDER/debian gets Debian's libraries for that machine, and FOLDER/glibc the oldest C library that it must run on.
set -euo pipefail
machine=$1 folder=$2
declare -A debian_names=([x86_64]=amd64 [aarch64]=arm64) conda_names=([x86_64]=64 [aarch64]=aarch64)
# A package of shared libraries is here if it has the notice for its -dev.
packages=(lib{png,jpeg62-turbo,deflate,jansson,isal,csv,yaml,expat1,utf8proc,archive,xxhash,webp,tiff,lerc,gif,lcms2}-dev
    lib{zstd,lzma,bz2,avif,heif,python3.11}-dev zlib1g-dev libcsv3 libisal2 libbz2-1.0 libstdc++-12-dev gcc-12-base)

rm -rf "$folder"
mkdir -p "$folder"/{apt/partial,debs,debian}
cd "$folder/debs"
apt=(apt-get -qq -o "APT::Architecture=${debian_names[$machine]}" -o "APT::Architectures=${debian_names[$machine]}"
    -o "Dir::State::Lists=$folder/apt" -o Dir::State::Status=/dev/null -o "Dir::Cache=$folder/apt"
    -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
"${apt[@]}" download "${packages[@]}"
for package in *.deb; do
    dpkg-deb --extract "$package" ../debian
done
rm -r "$folder/apt"

micromamba create --quiet --yes --prefix "$folder/conda" --channel conda-forge --no-deps \
    --platform "linux-${conda_names[$machine]}" "sysroot_linux-${conda_names[$machine]}=2.28" lcms2=2.18
ln -s "conda/$machine-conda-linux-gnu/sysroot" "$folder/glibc"

# The rest are linked statically. Debian has no archive of the first two, and its Little CMS needs a newer glibc;
# libcsv is under the LGPL.
mkdir "$folder/shared"
cp -P "$folder"/conda/lib/liblcms2.so* "$folder"/debian/usr/lib/*/lib{isal,csv}.so* "$folder/shared"
touch "$folder/fetched"
