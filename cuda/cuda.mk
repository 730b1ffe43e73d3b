# Sets CUDA_OBJECTS and CUDA_LIBS for the command.
CUDA_OBJECTS = $(BUILD)/obj/cuda/absent.o
CUDA_LIBS =
