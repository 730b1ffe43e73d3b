# Static, so that the command starts no slower for it.
COMMAND_LIBS += -l:libcsv.a
