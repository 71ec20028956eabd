"""The cheapest way to place signals on peaks."""

import numpy as np

from nmrbench.elucidation.kernels.compiled import Floats, Ints, inner

_FAR = np.float32(1e30)


@inner
def transport(costs: Floats, supply: Ints, capacity: Ints) -> Ints:
    """Units sent from each row to each column at the least total cost, by shortest augmenting paths.

    The last column's capacity must cover all the supply.
    """
    rows, columns = costs.shape
    flow = np.zeros((rows, columns), np.int64)
    whole, real = np.empty((4, columns), np.int64), np.zeros((2, columns), np.float32)
    room, via_row, via_column, settled = whole[0], whole[1], whole[2], whole[3]
    potential, distance = real[0], real[1]
    for column in range(columns):
        room[column] = capacity[column]
    for row in range(rows):
        left = supply[row]
        while left > 0:
            for column in range(columns):
                distance[column] = costs[row, column] - potential[column]
                via_row[column], via_column[column], settled[column] = row, -1, 0
            while True:
                end, nearest = columns - 1, _FAR
                for column in range(columns):
                    if distance[column] < nearest and not settled[column]:
                        end, nearest = column, distance[column]
                if room[end] > 0:
                    break
                settled[end] = 1
                for holder in range(row + 1):
                    if flow[holder, end] > 0:
                        base = nearest - costs[holder, end] + potential[end]
                        for column in range(columns):
                            through = base + costs[holder, column] - potential[column]
                            if through < distance[column] and not settled[column]:
                                distance[column], via_row[column], via_column[column] = through, holder, end
            for column in range(columns):
                if settled[column]:
                    potential[column] += distance[column] - nearest
            units, column = min(left, room[end]), end
            while via_column[column] >= 0:
                units = min(units, flow[via_row[column], via_column[column]])
                column = via_column[column]
            room[end] -= units
            left -= units
            column = end
            while column >= 0:
                flow[via_row[column], column] += units
                if via_column[column] >= 0:
                    flow[via_row[column], via_column[column]] -= units
                column = via_column[column]
    return flow


@inner
def displacement_prices(costs: Floats, flow: Ints, capacity: Ints, prices: Floats) -> None:
    """About what it would cost to free one unit of each column, by moving what holds it elsewhere."""
    rows, columns = costs.shape
    for column in range(columns):
        used = 0
        for row in range(rows):
            used += flow[row, column]
        prices[column] = _FAR if used >= capacity[column] else 0
    for _ in range(2):
        for row in range(rows):
            best = _FAR
            for column in range(columns):
                best = min(best, costs[row, column] + prices[column])
            for column in range(columns):
                if flow[row, column] > 0:
                    prices[column] = min(prices[column], max(best - costs[row, column], np.float32(0)))
