// Each sample's values along the rows of a table, as runs of equal values.

/** The number of sorted values in `[low, high)` that are below `x`, plus `low`. */
export function countBelow(sorted, x, low = 0, high = sorted.length) {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < x) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Run `i` holds `state[i]` for the rows `[first[i], stop[i])`. Rows in no run were not measured. */
export class Runs {
  constructor({ count, gap, length, ...values }) {
    Object.assign(this, values);
    this.samples = count.length;
    this.begin = new Int32Array(count.length + 1);
    [this.first, this.stop] = [new Int32Array(gap.length), new Int32Array(gap.length)];
    for (let sample = 0, run = 0; sample < count.length; sample++) {
      this.begin[sample + 1] = run + count[sample];
      for (let row = 0; run < this.begin[sample + 1]; run++) {
        this.first[run] = row += gap[run];
        this.stop[run] = row += length[run];
      }
    }
  }

  /** The range `[from, to)` of one sample's runs that touch the rows `[first, stop)`. */
  within(sample, first, stop) {
    const [low, high] = [this.begin[sample], this.begin[sample + 1]];
    return [countBelow(this.stop, first + 1, low, high), countBelow(this.first, stop, low, high)];
  }

  valueAt(sample, row, name = "state") {
    const [from, to] = this.within(sample, row, row + 1);
    return from < to ? this[name][from] : null;
  }

  /** Every sample's state in one row. */
  statesAt(row) {
    return Array.from({ length: this.samples }, (_, sample) => this.valueAt(sample, row));
  }

  /** For each of `rows` rows, the share of the measured `samples` that reach each state. */
  shares(samples, rows) {
    const counts = Array.from({ length: 5 }, () => new Float32Array(rows + 1));
    const [deepLoss, loss, measured, gain, amplified] = counts;
    const add = (steps, run) => {
      steps[this.first[run]]++;
      steps[this.stop[run]]--;
    };
    for (const sample of samples) {
      for (let run = this.begin[sample]; run < this.begin[sample + 1]; run++) {
        const state = this.state[run];
        add(measured, run);
        if (state) add(state > 0 ? gain : loss, run);
        if (Math.abs(state) === 2) add(counts[2 + state], run);
      }
    }
    for (let row = 1; row < rows; row++) measured[row] += measured[row - 1];
    for (const steps of [deepLoss, loss, gain, amplified]) {
      for (let row = 0, sum = 0; row < rows; row++) {
        sum += steps[row];
        steps[row] = sum / measured[row];
      }
    }
    return { deepLoss, loss, gain, amplified };
  }
}
