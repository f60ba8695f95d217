// Reports the includes that the preprocessor reaches. The program's directives, without its code,
// go in the middle of one string, to which each include adds a line: its number, and what its
// operand expands to.

#pragma clang diagnostic ignored "-Weverything"
#define SAFECL_SPELL(tokens) #tokens
#define SAFECL_EXPAND(tokens) SAFECL_SPELL(tokens)

__constant char safecl_reached[] = ""
// DIRECTIVES
    ;

__kernel void safecl_includes(__global char* safecl_out) {
    size_t safecl_at = get_global_id(0), safecl_end = sizeof(safecl_reached) - 1;
    // No branch, as rusticl would warn on stderr.
    safecl_out[safecl_at] =
        safecl_reached[safecl_end - (safecl_at < safecl_end) * (safecl_end - safecl_at)];
}
