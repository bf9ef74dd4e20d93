FFLAGS = -acc -fast -tp=px -Minfo=accel -Kieee -r8 -Mpreprocess -module modules
CFLAGS = -acc -fast -tp=px -Msafeptr -MMD -MP

mixed: program.o numbers.o twice.o text.o
	$(FC) $(FFLAGS) $^ -o $@
program.o: numbers.o
%.o: %.f90
	$(FC) $(FFLAGS) -c $<
