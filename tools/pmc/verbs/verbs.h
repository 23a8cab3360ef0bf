/* A function for each verb. `argv` starts with the verb, and the result is the exit status. */
#ifndef VERBS_VERBS_H
#define VERBS_VERBS_H

#include "../cli.h"

int run_verb(int argc, char **argv);
int record_verb(int argc, char **argv);
int report_verb(int argc, char **argv);
int gate_verb(int argc, char **argv);
int history_verb(int argc, char **argv);
int compare_verb(int argc, char **argv);
int diff_verb(int argc, char **argv);
int list_verb(int argc, char **argv);
int doctor_verb(int argc, char **argv);

#endif
