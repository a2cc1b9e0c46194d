/* A small Kamisado bot that speaks UGI. Plyworks lists the legal moves at the end of each `go`. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TAKES_WINS 0
#define MOST_MOVES 128

static int wins(const char *move) { return move[3] == '1' || move[3] == '8'; }

static const char *choose(char *list) {
    const char *moves[MOST_MOVES];
    int count = 0;
    for (char *move = strtok(list, " \n"); move && count < MOST_MOVES; move = strtok(NULL, " \n"))
        moves[count++] = move;
    for (int i = 0; TAKES_WINS && i < count; i++)
        if (wins(moves[i])) return moves[i];
    fprintf(stderr, "no idea: guessing among %d moves\n", count);
    return moves[rand() % count];
}

int main(void) {
    char line[8192], *list;
    unsigned seed;
    while (fgets(line, sizeof line, stdin) && strcmp(line, "quit\n")) {
        if (!strcmp(line, "ugi\n"))
            puts("id name Small\n"
                 "option name SearchMoves type check default false\n"
                 "option name Rules type combo default official var official\n"
                 "option name Seed type spin default 0 min 0 max 2147483647\n"
                 "ugiok");
        else if (!strcmp(line, "isready\n"))
            puts("readyok");
        else if (sscanf(line, "setoption name Seed value %u", &seed) == 1)
            srand(seed);
        else if ((list = strstr(line, " searchmoves ")))
            printf("bestmove %s\n", choose(list + strlen(" searchmoves ")));
        fflush(stdout);
    }
}
