# Four sources of their own, and two objects of one source.
all: a.o b.o c.o d.o again.o

%.o: %.c
	$(CC) -c $< -o $@

again.o: a.c
	$(CC) -c $< -o $@
