# With no codec in it, a cross compiler can build this one for an emulated CPU.
$(BUILD)/tests/check_operators: $(BUILD)/obj/tests/c/check_operators.o $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(ALL_LDFLAGS) $^ -lm $(LDLIBS) -o $@
