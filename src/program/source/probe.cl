// Reports what the preprocessor makes of a program. The program's directives go in the middle of
// one string, and between them stand the pieces that the string gains if they are reached.

#pragma clang diagnostic ignored "-Weverything"
#define SAFECL_SPELL(tokens) #tokens
#define SAFECL_EXPAND(tokens) SAFECL_SPELL(tokens)
// Spelling once escapes only what is within quotes, so `<a\b.h>` would gain a backspace.
#define SAFECL_LITERAL(tokens) SAFECL_EXPAND(SAFECL_EXPAND(tokens))

__constant char safecl_report[] = ""
// REPORT
    ;

__kernel void safecl_probe(__global char* safecl_out) {
    // rusticl warns of a branch on stderr, and Oclgrind crashes on what its compiler makes of a
    // minimum.
    const uint safecl_at = get_global_id(0);
    safecl_out[safecl_at] = safecl_report[safecl_at % (uint)sizeof(safecl_report)];
}
