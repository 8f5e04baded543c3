/*
 * vocabulary.c - the words that the dictionary starts with.
 */
#include "vocabulary.h"

const struct word_class vocabulary[] = {
    {"Det.s Det.p", "the my your his her its our their some no any which"},
    {"Det.s", "a an this that each every another"},
    {"Det.p", "these those many few several all both most"},
    {"Num", "one two three four five six seven eight nine ten twenty hundred"},
    {"Pron.s", "he she it him her this that one someone nobody everyone something nothing there"},
    {"Pron.p", "i you we they me us them these those there"},
    {"Name", "alice bob carol david emma frank london paris monday friday"},
    {"Prep", "about above across after against along around at before behind below beside between "
             "by during for from in inside into like near of on over through to toward under until "
             "with without"},
    {"Conj", "and or but"},
    {"Sub", "after although because before if since unless until when where while"},
    {"Rel", "that which who"},
    {"Comp", "that whether"},
    {"To", "to"},
    {"Aux", "can could did do does may might must shall should will would can't didn't doesn't "
            "don't won't"},
    {"Be.s", "is was isn't"},
    {"Be.p", "am are be were aren't"},
    {"Be.d", "been was were"},
    {"Be.g", "being"},
    {"Have.s V.s", "has"},
    {"Have.p V.p", "have"},
    {"Have.d V.d", "had"},
    {"Have.g V.g", "having"},
    {"Adv", "again almost already also always away fast here late never not now often quite rather "
            "seldom sometimes soon still then there today too very well yesterday"},
    {"Adj",
     "bad big black blue bright brown busy calm careful clean clever cold dark early empty fast "
     "good great green happy heavy large late lazy light little long narrow new old open poor "
     "quick quiet red rich short slow small strange strong tall warm white wide young"},
    {"N.s", "apple arrow baker bird boy bridge car cat child city day dog door farmer fox friend "
            "garden girl hill horse idea king kitchen lake letter machine man morning mountain "
            "neighbor night parser river road room sailor sentence story street student table "
            "teacher telescope town tree village window woman word year"},
    {"N.p", "children feet fish men mice people sheep women"},
    {"N.s V.p", "answer book call can change cook cross dance dream drink drive duck face fish fly "
                "guard hand help hope house jump light look love man map market move name need "
                "paint park place plan plant play question rain report run saw ship sleep stop "
                "study talk time train visit walk watch water work"},
    {"V.p", "admire arrive ask believe bring build buy carry chase clean come do eat find follow "
            "give go hear keep know leave like live make meet open parse read remember say see "
            "sell send sing sit take tell think try want write"},
    {"V.d", "ate bought brought built came did done drank driven drove eaten flew flown found gave "
            "given gone heard kept knew known left made met ran read said sang sat saw seen sent "
            "slept sold taken thought told took went written wrote"},
    {0},
};
