// An embedded program must not ask the driver about its disk. The crate has answered each
// `__has_include` of a plain name. Any other now fails if it is evaluated, and says why.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Weverything"
#undef __has_include
#undef __has_include_next
#undef __has_embed
#define __has_include(name) an_embedded_program_needs_a_plain_name_in_has_include()
#define __has_include_next(name) an_embedded_program_cannot_use_has_include_next()
#pragma clang diagnostic pop
