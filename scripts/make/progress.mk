# Showing on stderr how far a long build has got. Each compile's recipe expands $(progress), which
# make does for one recipe at a time, so the count needs no lock.

# A build of fewer objects says nothing, and does not pay for the dry run that finds the total.
PROGRESS_FROM := 8
# A terminal gets one line that is rewritten. A log gets the first, and one for each of these parts.
PROGRESS_PARTS := 5

ifdef LIST_STALE
progress = $(info stale:$@)
else
progress = $(eval STARTED += $@)$(if $(word $(PROGRESS_FROM),$(STARTED)),$(show_progress))
endif

STARTED :=
PLANNED :=
stale_objects = $(patsubst stale:%,%,$(filter stale:%,$(shell $(MAKE) -nk $(MAKECMDGOALS) LIST_STALE=1 \
    APP=$(call quote,$(value APP)) BOARD=$(call quote,$(value BOARD)) 2>/dev/null)))
# The cursor goes back to the start of the line, so that a compiler's message replaces it.
show_progress = $(if $(PLANNED),,$(eval PLANNED := $(STARTED) $(stale_objects)))$(shell \
    now=$(words $(STARTED)) all=$(words $(sort $(STARTED) $(PLANNED))); \
    line="Compiling for $(ARCH): $$now of $$all"; \
    if [ $$now = $$all ]; then echo "$$line"; \
    elif [ -t 2 ]; then printf '%s\r' "$$line"; \
    elif [ $$now = $(PROGRESS_FROM) ] || [ $$((now * $(PROGRESS_PARTS) % all)) -lt $(PROGRESS_PARTS) ]; \
    then echo "$$line"; fi >&2)
