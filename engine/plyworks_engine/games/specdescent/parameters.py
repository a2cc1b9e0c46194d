"""The numbers that steer the scored search. `plyworks tune` adjusts them.

Distances from alpha and beta are for an estimate of the usual spread, and shrink for a surer one.
The defaults are part of the fingerprint, so estimates made with earlier ones are not reused.
"""

from plyworks_engine.referee import Parameter

PARAMETERS = (
    Parameter("Margin", 16, 0, 300, "How far above beta an estimate is trusted without a search"),
    Parameter("MarginPerPly", 16, 5, 200, "And how much further for each ply of depth"),
    Parameter("Shortfall", 36, 0, 400, "How far below alpha only the captures are searched"),
    Parameter("ShortfallPerPly", 54, 5, 200, "And how much further for each ply of depth"),
    Parameter("MostDoubt", 1000, 100, 1600, "A move ranked this far below the best is left out"),
    Parameter("DoubtPerPly", 380, 20, 600, "And how much further for each ply of depth"),
    Parameter("Quota", 33, 10, 200, "Tenths of the quiet moves that are tried at any depth"),
    Parameter("QuotaGrowth", 24, 5, 100, "And how many more, times the square of the depth"),
    Parameter("LateReduction", 112, 0, 200, "Reduces a move by its place in the order"),
    Parameter("BehindReduction", 230, 0, 800, "By how far the estimate lies below alpha"),
    Parameter("DoubtReduction", 175, 0, 400, "By how far it is ranked below the best"),
    Parameter("FewDropsDepth", 0, 0, 12, "Up to this depth only likely drops are tried"),
    Parameter(
        "DrawAversion", 0, -200, 1000, "How far below a third of a point three's draw counts"
    ),
    Parameter("Paranoia", 62, 5, 100, "The percentage of a rival's gain that counts among three"),
    Parameter("Aspiration", 22, 0, 400, "How far from the last depth's score the next is sought"),
    Parameter("MarginAmongThree", 100, 10, 800, "The percentage of the margin, with three left"),
    Parameter("ShortfallAmongThree", 100, 10, 800, "The same for the shortfall"),
    Parameter("DoubtAmongThree", 100, 10, 400, "For the most doubt"),
    Parameter("QuotaAmongThree", 100, 10, 400, "For the quota"),
    Parameter("ReductionAmongThree", 100, 0, 400, "And for the reductions"),
)
(
    MARGIN,
    MARGIN_PER_PLY,
    SHORTFALL,
    SHORTFALL_PER_PLY,
    MOST_DOUBT,
    DOUBT_PER_PLY,
    QUOTA,
    QUOTA_GROWTH,
    LATE_REDUCTION,
    BEHIND_REDUCTION,
    DOUBT_REDUCTION,
    FEW_DROPS_DEPTH,
    DRAW_AVERSION,
    PARANOIA,
    ASPIRATION,
    MARGIN_AMONG_THREE,
    SHORTFALL_AMONG_THREE,
    DOUBT_AMONG_THREE,
    QUOTA_AMONG_THREE,
    REDUCTION_AMONG_THREE,
) = range(len(PARAMETERS))
