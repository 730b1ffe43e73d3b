#!/bin/sh
# package.sh ROOT VERSION MAINTAINER FOLDER: packs what is installed under ROOT, which ends in debian/samepix,
# into a Debian package in FOLDER.
set -eu
root=$1
umask 022
strip --strip-unneeded "$root/usr/bin/samepix" "$root"/usr/lib/*/libsamepix*.so.*.*.*
strip --strip-debug "$root"/usr/lib/*/libsamepix*.a
gzip -9n "$root"/usr/share/man/man1/*
docs=$root/usr/share/doc/samepix
mv "$docs/LICENSE" "$docs/copyright"
# The command holds code of these two, and their licences ask that a notice go with it.
for library in libarchive libxxhash; do
    cp "/usr/share/doc/$library-dev/copyright" "$docs/copyright.$library"
done

# dpkg-shlibdeps works only beside a debian/control file.
touch "$root/../control"
depends=$(cd "$root/../.." && dpkg-shlibdeps -O "$root/usr/bin/samepix")
# These are loaded on first use, so dpkg-shlibdeps cannot see them.
codecs=$("$root/usr/bin/samepix" --version)
case $codecs in *"libwebp "[0-9]*) depends="$depends, libwebpdemux2, libwebpmux3" ;; esac
case $codecs in *"libtiff "[0-9]*) depends="$depends, libtiff6" ;; esac
case $codecs in *"Little CMS "[0-9]*) depends="$depends, liblcms2-2" ;; esac
case $codecs in *"zip libarchive "[0-9]*) depends="$depends, libarchive13" ;; esac
case $codecs in *"zstd "[0-9]*) depends="$depends, libzstd1" ;; esac
mkdir "$root/DEBIAN"
echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"
cat >"$root/DEBIAN/control" <<END
Package: samepix
Version: $2
Architecture: $(dpkg --print-architecture)
Maintainer: $3
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${depends#shlibs:Depends=}
Section: graphics
Priority: optional
Description: resize images to the same pixels as the library you name
 A command and C library that reproduce the resizes of Pillow, PyTorch,
 TensorFlow, OpenCV and onnxruntime, for one image or a whole dataset.
END
dpkg-deb --root-owner-group -Zgzip --build "$root" "$4"
