//! Dividing a whole number without losing any of it.

/// In proportion to the weights, by the largest remainders. If all weights are 0, they count alike.
pub(crate) fn apportion(total: i64, weights: &[i64]) -> Vec<i64> {
    let alike = weights.iter().all(|weight| *weight <= 0);
    let weights: Vec<i128> = weights.iter().map(|&weight| if alike { 1 } else { weight.max(0).into() }).collect();
    let (total, sum) = (i128::from(total.max(0)), weights.iter().sum::<i128>());
    let mut parts: Vec<i128> = weights.iter().map(|weight| total * weight / sum).collect();
    let mut order: Vec<usize> = (0..weights.len()).collect();
    order.sort_by_cached_key(|&index| std::cmp::Reverse(total * weights[index] % sum));
    let left = total - parts.iter().sum::<i128>();
    for index in order.into_iter().take(left as usize) {
        parts[index] += 1;
    }
    parts.into_iter().map(|part| part as i64).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_lost() {
        assert_eq!(apportion(100, &[1, 1, 1]), [34, 33, 33]);
        assert_eq!(apportion(10, &[0, 3, 1]), [0, 8, 2]);
        assert_eq!(apportion(5, &[0, 0]), [3, 2]);
        assert_eq!(apportion(i64::MAX, &[i64::MAX]), [i64::MAX]);
        assert!(apportion(5, &[]).is_empty());
    }
}
