# libarchive's shared object loads a dozen others, which would double start-up. Its static one refers to them
# too, but only from sections that tar does not use.
COMMAND_LIBS += -Wl,--gc-sections -l:libarchive.a -l:libxxhash.a -lisal -lz
