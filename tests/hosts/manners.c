/* A program with a locale, signals, threads and children of its own, none of which the library may upset. */
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"

enum { ROWS = 12, THREADS = 4, ROUNDS = 6 };

struct shop {
    samepix_pipeline *pipeline;
    samepix_call call;
    samepix_input inputs[ROWS];
    samepix_result *expected;
    atomic_bool is_closing;
};

static samepix_result *run_batch(const struct shop *shop) {
    samepix_result *result;
    REQUIRE(!samepix_run_batch(shop->pipeline, shop->inputs, ROWS, &shop->call, &result, NULL));
    return result;
}

static void shop_open(struct shop *shop, char **paths, size_t count) {
    *shop = (struct shop){pipeline_of(OPTIONS({"size", "16"}, {"mean", "0.5"}, {"random_region", "0.5:1"})),
                          default_call()};
    for (size_t row = 0; row < ROWS; row++) {
        shop->inputs[row] = input_of(paths[row % count]);
        shop->inputs[row].sample = row;
    }
    shop->call.skip_bad = SAMEPIX_ON;
    shop->expected = run_batch(shop);
    REQUIRE(!samepix_pool_create(THREADS, &shop->call.pool, NULL));
}

static void shop_close(struct shop *shop) {
    samepix_result_free(shop->expected);
    samepix_pool_free(shop->call.pool);
    samepix_pipeline_free(shop->pipeline);
}

static void check_batch(const struct shop *shop) {
    samepix_result *result = run_batch(shop);
    REQUIRE(same_tensors(result, shop->expected));
    samepix_result_free(result);
}

static void *keep_busy(void *context) {
    struct shop *shop = context;
    for (int round = 0; round < ROUNDS || !shop->is_closing; round++)
        check_batch(shop);
    return NULL;
}

static void threads(char **paths, size_t count) {
    struct shop shop;
    pthread_t callers[THREADS];
    shop_open(&shop, paths, count);
    shop.is_closing = true;
    for (int index = 0; index < THREADS; index++)
        REQUIRE(!pthread_create(&callers[index], NULL, keep_busy, &shop));
    for (int index = 0; index < THREADS; index++)
        pthread_join(callers[index], NULL);
    shop_close(&shop);
}

static int count_threads(void) {
    char line[256];
    int count = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (!strncmp(line, "Threads:", 8))
            count = (int)strtol(line + 8, NULL, 10);
    REQUIRE(status && !fclose(status));
    return count;
}

/* With "busy" first, another thread is inside the library at each fork. */
static void forks(char **operands, size_t count) {
    const int is_busy = !strcmp(operands[0], "busy");
    struct shop shop;
    pthread_t caller;
    shop_open(&shop, operands + 1, count - 1);
    check_batch(&shop);
    REQUIRE(!is_busy || !pthread_create(&caller, NULL, keep_busy, &shop));
    for (int round = 0, status; round < ROUNDS; round++) {
        const pid_t child = fork();
        if (!child) {
            alarm(60);
            check_batch(&shop);
            REQUIRE(count_threads() >= THREADS);
            shop_close(&shop);
            _exit(0);
        }
        REQUIRE(waitpid(child, &status, 0) == child && !status);
    }
    shop.is_closing = true;
    if (is_busy)
        pthread_join(caller, NULL);
    shop_close(&shop);
}

/* A signal that the program's own threads block must stay pending, and not land on one of the pool's. */
static void signals(char **paths, size_t count) {
    struct sigaction before[SIGSYS + 1] = {0}, after;
    struct shop shop;
    sigset_t wanted, mask;
    int taken;
    for (int number = 1; number <= SIGSYS; number++)
        sigaction(number, NULL, &before[number]);
    shop_open(&shop, paths, count);
    check_batch(&shop);
    for (int number = 1; number <= SIGSYS; number++)
        REQUIRE(!sigaction(number, NULL, &after) && after.sa_handler == before[number].sa_handler);
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    REQUIRE(!pthread_sigmask(SIG_BLOCK, &wanted, &mask) && !sigismember(&mask, SIGUSR1));
    REQUIRE(count_threads() >= THREADS && !kill(getpid(), SIGUSR1));
    check_batch(&shop);
    REQUIRE(!sigwait(&wanted, &taken));
    shop_close(&shop);
}

/* Prints the ImageNet tensor as text, then a message with a number in it, then a number of the program's own.
 */
static void locale(char **paths, size_t count) {
    REQUIRE(setlocale(LC_ALL, "") != NULL);
    samepix_pipeline *pipeline = pipeline_of(OPTIONS({"preset", "imagenet"}, {"crop", "3"})),
                     *wrong = pipeline_of(OPTIONS({"crop", "999"}, {"fill", "255.5"}));
    const samepix_input input = input_of(paths[0]);
    samepix_call call = default_call();
    samepix_result *result;
    samepix_error error;
    call.format = "txt";
    REQUIRE(!samepix_run(pipeline, &input, &call, &result, NULL));
    const samepix_output *text = samepix_result_tensor(result, 0);
    printf("%.*s", (int)text->size, (const char *)text->data);
    samepix_result_free(result);
    REQUIRE(samepix_run(wrong, &input, NULL, &result, &error) != SAMEPIX_OK);
    printf("%s\n%.1f\n", error.message, 0.5);
    samepix_pipeline_free(pipeline);
    samepix_pipeline_free(wrong);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
        {"threads", threads}, {"forks", forks}, {"signals", signals}, {"locale", locale}};
    return run_scenario(scenarios, COUNT_OF(scenarios), argc, argv);
}
