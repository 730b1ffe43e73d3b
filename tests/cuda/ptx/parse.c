#include "program.h"

#include <ctype.h>
#include <stdio.h>

enum { MAX_FAMILIES = 8, MAX_CONSTANTS = 1024, LONGEST_LINE = 512 };

#define NAME_OF(name) #name,
static const char *const opcode_names[] = {OPCODES(NAME_OF) NULL};
static const char *const modifier_names[] = {MODIFIERS(NAME_OF) NULL};

struct parser {
    struct program *program;
    /* Declarations such as %rd<281>. */
    struct {
        char prefix[8];
        uint32_t first;
    } families[MAX_FAMILIES];
    int family_count;
    const char *shared_declaration, *line;
    uint32_t *labels; /* where each one stands, by the number that ends its name */
};

static _Noreturn void refuse(const struct parser *parser) {
    emulator_abort("this PTX is not known: %s", parser->line);
}

static int index_of(const char *const *names, const char *name) {
    for (int index = 0; names[index]; index++)
        if (*names[index] == *name && !strcmp(names[index], name))
            return index;
    return -1;
}

static unsigned long number_after(const char *text, char mark) {
    const char *found = strrchr(text, mark);
    REQUIRE(found);
    return strtoul(found + 1, NULL, 10);
}

static uint32_t constant(struct program *program, uint64_t value) {
    for (uint32_t index = 0; index < program->constant_count; index++)
        if (program->constants[index].value == value)
            return program->constants[index].place;
    REQUIRE(program->constant_count < MAX_CONSTANTS);
    program->constants[program->constant_count++] = (struct constant){value, program->register_count};
    return program->register_count++;
}

static uint32_t named_register(const struct parser *parser, const char *name) {
    const size_t letters = strcspn(name, "0123456789");
    for (int family = 0; family < parser->family_count; family++)
        if (!strncmp(parser->families[family].prefix, name, letters) &&
            !parser->families[family].prefix[letters])
            return parser->families[family].first + (uint32_t)strtoul(name + letters, NULL, 10);
    if (strcmp(name, "%tid.x") != 0 && strcmp(name, "%ctaid.x") != 0)
        refuse(parser);
    return name[1] == 't' ? REGISTER_THREAD : REGISTER_BLOCK;
}

static uint32_t operand(const struct parser *parser, const char *word) {
    struct program *program = parser->program;
    if (*word == '%')
        return named_register(parser, word);
    if (*word == '0' && (word[1] == 'f' || word[1] == 'd'))
        return constant(program, strtoull(word + 2, NULL, 16));
    if (*word == '-' || isdigit((unsigned char)*word))
        return constant(program, strtoull(word, NULL, 0));
    if (strstr(word, "_param_") && number_after(word, '_') < program->parameter_count)
        return constant(program, program->parameters[number_after(word, '_')].offset);
    if (!parser->shared_declaration || !strstr(parser->shared_declaration, word))
        refuse(parser);
    return constant(program, 0);
}

static void parse_opcode(const struct parser *parser, char *word, struct instruction *instruction) {
    const int opcode = index_of(opcode_names, strsep(&word, "."));
    if (opcode < 0)
        refuse(parser);
    instruction->opcode = (enum opcode)opcode;
    for (const char *part; (part = strsep(&word, "."));) {
        if (!strcmp(part, "pred") || (strchr("busf", *part) && isdigit((unsigned char)part[1]))) {
            instruction->source_type =
                (struct type){*part, *part == 'p' ? 1 : (uint8_t)strtoul(part + 1, NULL, 10)};
            instruction->type = instruction->type.kind ? instruction->type : instruction->source_type;
            if (*part == 'f' && instruction->source_type.bits < 32)
                refuse(parser);
            continue;
        }
        const int modifier = index_of(modifier_names, part);
        if (modifier < 0)
            refuse(parser);
        instruction->modifiers |= UINT64_C(1) << modifier;
    }
}

static void parse_operand(const struct parser *parser, char *word, struct instruction *instruction) {
    if (*word == '$') {
        instruction->offset = number_after(word, '_');
    } else if (*word == '[') {
        word++;
        instruction->address = operand(parser, strsep(&word, "+]"));
        instruction->offset = strtoull(word, NULL, 0);
    } else if (instruction->operand_count < MAX_OPERANDS) {
        instruction->has_vector_result |= *word == '{' && !instruction->operand_count;
        instruction->operands[instruction->operand_count++] = operand(parser, word + (*word == '{'));
    } else {
        refuse(parser);
    }
}

static void parse_instruction(const struct parser *parser) {
    static const char separators[] = " \t,;}";
    struct program *program = parser->program;
    struct instruction *instruction = &program->code[program->length++];
    char copy[LONGEST_LINE], *rest = NULL;
    instruction->text = parser->line;
    snprintf(copy, sizeof copy, "%s", parser->line);
    char *word = strtok_r(copy, separators, &rest);
    if (word && *word == '@') {
        instruction->guard_is_negated = word[1] == '!';
        instruction->guard = named_register(parser, word + 1 + instruction->guard_is_negated);
        word = strtok_r(NULL, separators, &rest);
    }
    if (!word)
        refuse(parser);
    parse_opcode(parser, word, instruction);
    while ((word = strtok_r(NULL, separators, &rest)))
        parse_operand(parser, word, instruction);
    program->has_barrier |= instruction->opcode == OP_bar;
}

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

static void parse_directive(struct parser *parser) {
    struct program *program = parser->program;
    const char *line = parser->line;
    if (starts_with(line, ".reg") && parser->family_count < MAX_FAMILIES && strchr(line, '<') &&
        sscanf(line, "%*s %*s %7[^<]", parser->families[parser->family_count].prefix) == 1) {
        parser->families[parser->family_count++].first = program->register_count;
        program->register_count += (uint32_t)number_after(line, '<');
    } else if (starts_with(line, ".param") && program->parameter_count < MAX_PARAMETERS) {
        const size_t bytes =
            strchr(line, '[') ? number_after(line, '[') : strtoul(strrchr(line, '.') + 2, NULL, 10) / 8;
        program->parameters[program->parameter_count].offset = program->parameter_bytes;
        program->parameters[program->parameter_count++].bytes = bytes;
        program->parameter_bytes += ROUND_UP(bytes, 16);
    } else if (starts_with(line, ".shared") && strstr(line, ".b8") && !parser->shared_declaration) {
        parser->shared_declaration = line;
        program->shared_bytes = number_after(line, '[');
    } else if (starts_with(line, ".maxntid")) {
        program->most_threads = (uint32_t)strtoul(line + strlen(".maxntid"), NULL, 10);
    } else if (!starts_with(line, ".entry") && !starts_with(line, ".minnctapersm") &&
               !starts_with(line, ".pragma")) {
        refuse(parser);
    }
}

struct program *program_parse(const char *entry) {
    const char *end = strstr(entry, "\n}");
    struct program *program = emulator_allocate(1, sizeof *program);
    REQUIRE(end && (program->text = strndup(entry, (size_t)(end - entry))));
    size_t lines = 1;
    for (const char *at = entry; at < end; at++)
        lines += *at == '\n';
    program->code = emulator_allocate(lines, sizeof *program->code);
    program->constants = emulator_allocate(MAX_CONSTANTS, sizeof *program->constants);
    program->register_count = FIRST_DECLARED_REGISTER;

    struct parser parser = {.program = program, .labels = emulator_allocate(lines, sizeof *parser.labels)};
    char *rest = program->text;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        line = parser.line = line + strspn(line, " \t");
        if (*line == '.')
            parse_directive(&parser);
        else if (*line == '$' && number_after(line, '_') < lines)
            parser.labels[number_after(line, '_')] = program->length;
        else if (*line && *line != '/' && strcmp(line, ")") != 0 && strcmp(line, "{") != 0)
            parse_instruction(&parser);
    }
    for (struct instruction *at = program->code; at < program->code + program->length; at++) {
        if (at->opcode == OP_bra) {
            REQUIRE(at->offset < lines);
            at->offset = parser.labels[at->offset];
        }
    }
    free(parser.labels);
    return program;
}

void program_free(struct program *program) {
    if (!program)
        return;
    free(program->code);
    free(program->constants);
    free(program->text);
    free(program);
}
